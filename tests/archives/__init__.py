"""Archives as released formats wrote them. They are never remade: every release must open them."""

from pathlib import Path

FORMAT_1 = Path(__file__).with_name("format-1.tar.gz")
