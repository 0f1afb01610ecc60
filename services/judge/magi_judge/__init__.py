"""Counts votes, keeps deadlines and closes cases. It calls no model."""
