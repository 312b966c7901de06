"""The capstone: run an assistant on incidents, and score it in code."""
