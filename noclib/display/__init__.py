"""What the notebooks draw: transcripts, diagrams and widgets."""
