"""Linear relaxations of `min u·x - F(x)`, where F is the cost of the rival's cheapest tree.

`TreeProgram` describes the chosen tree x. A `Rival` adds rows and columns that bound F from above.
"""
