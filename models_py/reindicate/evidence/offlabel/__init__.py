"""Off-label use, detected from how drugs and conditions occur together in notes or claims."""
