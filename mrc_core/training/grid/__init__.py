"""`mrc grid`: one reader recipe, trained and scored with every combination of some settings."""
