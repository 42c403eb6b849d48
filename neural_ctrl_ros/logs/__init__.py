"""Bags and run folders."""
