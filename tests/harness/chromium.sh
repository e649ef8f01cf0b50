#!/bin/sh
# Starts Chromium without the address bar's hidden pages, which cost a second for each window.
# Only the last --disable-features counts, so they are added to Playwright's own list.
for flag; do
    shift
    case $flag in --disable-features=*)
        flag=$flag,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,PreloadTopChromeWebUI
    esac
    set -- "$@" "$flag"
done
exec chromium "$@"
