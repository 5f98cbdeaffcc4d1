"""Recordings of what policies were told and what they answered, and their replay."""
