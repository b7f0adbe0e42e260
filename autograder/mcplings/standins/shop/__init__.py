"""Stand-ins for a shop's database and its REST API."""

from mcplings.standins.shop.api import ShopApi

__all__ = ["ShopApi"]
