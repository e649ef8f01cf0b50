"""Works a page as a person does, with a mouse or with a finger."""

import asyncio
import time

from playwright.async_api import expect

UNSET = """dialog => [...dialog.querySelectorAll("input, textarea, [role=switch], [role=slider]")]
    .filter(one => one.checkVisibility() && !one.closest("[data-was-set]"))
    .map(one => one.id || one.outerHTML)"""


class Hand:
    def __init__(self, console, is_finger):
        self.page, self.dialog, self.is_finger = console.page, console.dialog, is_finger
        self._tapped_at = 0

    async def press(self, target):
        if self.is_finger:
            # Or two taps in one place would be a double tap.
            await asyncio.sleep(self._tapped_at + 0.4 - time.monotonic())
            await target.tap()
            self._tapped_at = time.monotonic()
        else:
            await target.click()

    async def press_twice(self, target, apart_ms=0, at=None):
        """In one place, whatever is there by then. `at` is a box within the target."""
        await target.scroll_into_view_if_needed()
        await expect(target).to_be_enabled()
        box = at or await target.bounding_box()
        point = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        await self.page.mouse.move(*point)
        for count in (1, 2):
            if self.is_finger:
                await self.page.touchscreen.tap(*point)
            else:
                await self.page.mouse.down(click_count=count)
                await self.page.mouse.up(click_count=count)
            await self.page.wait_for_timeout(apart_ms)

    async def choose(self, box, option):
        await self.press(box)
        options = self.page.locator(".ant-select-dropdown:visible")
        await self.press(options.get_by_title(option, exact=True))
        await expect(options).to_have_count(0)

    async def set(self, label, value):
        """`True` presses a checkbox or a radio button. Text is typed, or chosen from a list."""
        labelled = self.dialog.get_by_label(label, exact=True)
        if value is True:
            control = labelled.and_(self.dialog.locator("[type=radio], [type=checkbox]"))
            await self.press(control.locator("xpath=ancestor::label"))
        else:
            control = labelled.and_(self.dialog.locator("input:not([type=radio]), textarea"))
            if await control.get_attribute("role") == "combobox":
                await self.choose(control, value)
            else:
                await self.press(control)
                await self.page.keyboard.press("Control+A")
                await self.page.keyboard.insert_text(value)
        await control.evaluate("one => one.closest('.ant-form-item').dataset.wasSet = true")

    async def unset(self):
        """The dialog's controls that have not been set."""
        return await self.dialog.evaluate(UNSET)
