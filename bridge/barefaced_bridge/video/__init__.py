"""Where the restored picture goes: files and the virtual camera. `webrtc` builds on this."""
