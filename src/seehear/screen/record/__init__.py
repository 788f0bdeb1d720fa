"""Recording a region to a video file."""
