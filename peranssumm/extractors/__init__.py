"""Stages that find spans."""
