"""Which of the 478 landmarks is which. Pairs are (the subject's left, the subject's right)."""

import numpy as np

LANDMARKS = 478
SURFACE = 468
"""The landmarks on the skin. The rest are the irises."""

# fmt: off
OVAL = np.array([
    10, 338, 297, 332, 284, 251, 389, 356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377,
    152, 148, 176, 149, 150, 136, 172, 58, 132, 93, 234, 127, 162, 21, 54, 103, 67, 109,
])
# Lids, brows and lips run from the picture's left to its right, corner to corner.
UPPER_LID = np.array([[362, 398, 384, 385, 386, 387, 388, 466, 263], [33, 246, 161, 160, 159, 158, 157, 173, 133]])
LOWER_LID = np.array([[362, 382, 381, 380, 374, 373, 390, 249, 263], [33, 7, 163, 144, 145, 153, 154, 155, 133]])
BROW = np.array([[336, 296, 334, 293, 300, 285, 295, 282, 283, 276], [70, 63, 105, 66, 107, 46, 53, 52, 65, 55]])
UPPER_LIP = np.array([78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308])
LOWER_LIP = np.array([78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308])
OUTER_LIPS = np.array([61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291, 375, 321, 405, 314, 17, 84, 181, 91, 146])
# fmt: on
IRIS = np.array([[473, 474, 475, 476, 477], [468, 469, 470, 471, 472]])
"""The centre, then four points of the rim."""
EYE_CORNERS = UPPER_LID[:, [0, -1]]
NOSE_TIP = 4
CHIN = 152
