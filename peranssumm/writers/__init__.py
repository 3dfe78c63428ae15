"""Stages that write summaries."""
