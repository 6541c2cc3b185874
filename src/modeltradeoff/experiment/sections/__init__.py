"""The sections that only the workflow's reports have."""
