"""Running a user's real game in their own engine."""
