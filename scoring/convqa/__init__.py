"""The automatic protocols for conversational QA (Li, Gao, Goenka and Chen 2021), and the coreference that they need."""
