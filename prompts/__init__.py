"""Prompt templates and the default schema."""
