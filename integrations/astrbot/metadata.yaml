name: moderatord
desc: Checks messages, replies and tools with moderatord, as their real sender. 用 moderatord 按真实发送者审核消息、回复和工具。
author: moderatord
version: 0.1.0
