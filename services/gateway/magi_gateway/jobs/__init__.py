"""Batches, evaluations and calibrations. They run here, where keys and quotas are kept."""
