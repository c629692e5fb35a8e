"""The Export menu. The browser draws the pictures (assets/modules/export); the server makes the rest."""

from .menu import export_menu
from .routes import register_export

__all__ = ["export_menu", "register_export"]
