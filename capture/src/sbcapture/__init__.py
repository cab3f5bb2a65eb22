"""Runs a language model for sbstat. The command line and the job format are its whole interface."""

__version__ = "0.3.0"
