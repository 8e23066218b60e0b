"""Questions about instructions. Returns data and never prints."""
