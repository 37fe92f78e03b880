"""The round logic that studies and ask/tell share."""
