from typing import Literal

from pydantic import Field

from seehear.settings.group import Group


class SearchSettings(Group):
    """Search and URLs"""

    search_site: Literal["bilibili", "youtube", "none"] = Field(
        "bilibili", description="The site that `video_search` asks. `none` switches the tool off."
    )
    search_asr_model: str = Field("base", description="The speech model for videos found on a site.")
    search_max_videos: int = Field(3, ge=1, le=5, description="How many of a site's results are searched.")
    search_max_clips: int = Field(5, ge=1, le=10, description="How many clips a search returns.")
    search_audio_seconds: int = Field(
        300, ge=0, le=1800, description="Speech transcribed per video found on a site. 0 is all of it."
    )
    search_budget_seconds: float = Field(170, gt=0, description="`video_search` stops working after this time.")
    search_cache_days: float = Field(30, ge=0, description="How long the words of videos found on a site are kept.")
    search_window_seconds: float = Field(45, ge=5, le=600, description="The length of a passage, and of a clip.")
    search_stride_seconds: float = Field(30, ge=1, le=600, description="The time from one passage to the next.")
    search_rerank: bool = Field(
        True, description="Have a second model read the best clips for an English question. Better, and a bit slower."
    )
    index_visual: bool = Field(False, description="Index what videos and photos look like, as well as their words.")
    site_pause_seconds: float = Field(0.3, ge=0, le=60, description="The pause between two requests to a site.")
    allow_private_urls: bool = Field(False, description="Let URLs lead to loopback and private addresses.")
    max_download_mb: float = Field(2000, gt=0, description="The largest download from a URL.")
    download_height: int = Field(1080, ge=144, description="The picture height to prefer, where a site has several.")
    download_cache_mb: float = Field(4000, ge=0, description="Downloads beyond this are deleted, oldest first.")
