"""Removes terminal escapes and masks secrets in text that leaves the package."""

from worklog.masking.masker import MASK, SEAL, SECRETS, Masker, printable, redacted_url

__all__ = ["MASK", "SEAL", "SECRETS", "Masker", "printable", "redacted_url"]
