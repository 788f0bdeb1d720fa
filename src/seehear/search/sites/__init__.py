"""Finding the moment in videos on a site: ask the site, get each video's words, and rank them."""
