"""Ask and tell, in the user's names and units."""
