"""Finding the moment in videos on a site: ask the site, get each video's words, and rank them."""

from seehear.search.sites.query import SiteFindings, SiteQuery, VideoState, search_site

__all__ = ["SiteFindings", "SiteQuery", "VideoState", "search_site"]
