"""What a question asks, worked out by code for guided menus and for flags. No taught step sees it."""
