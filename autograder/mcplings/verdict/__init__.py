"""The verdict on one answer, as a record and as plain text."""
