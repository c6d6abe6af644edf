name: probe
desc: Writes down each call that it gets.
author: respire-conform
version: 1.0.0
astrbot_version: ">=4.16,<5"
