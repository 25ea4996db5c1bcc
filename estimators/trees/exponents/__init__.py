"""How fast the Chow-Liu tree becomes right as rows are added (Tan et al.)."""
