"""What a file's bytes say of its structure, where FFmpeg would stop early or read on in silence.

FFmpeg takes a file for one recording that is as long as its header says. Files that were joined, appended to or cut
short are not. `parts.find_layout` splits them into recordings that FFmpeg can read one by one.
"""
