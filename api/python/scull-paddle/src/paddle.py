"""`import paddle` gives real Paddle if there is one, and otherwise Scull's stand-in.

This is a lone module so that it shares no file with Paddle's own package, the folder paddle/.
Where both lie in one place, Python prefers the folder and never reads this.
"""

from scull_paddle._choice import load_paddle

load_paddle()
del load_paddle
