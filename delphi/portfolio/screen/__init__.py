"""The screen: many companies ranked on value, quality, growth and momentum."""
