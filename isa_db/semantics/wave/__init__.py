"""One instruction on one wave, worked out exactly."""
