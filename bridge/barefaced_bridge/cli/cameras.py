"""`barefaced cameras`"""


def cameras() -> None:
    """List the cameras by number and name."""
    from barefaced import SourceError, list_cameras

    if not (found := list_cameras()):
        raise SourceError("There is no camera. Plug one in.")
    for info in found:
        print(f"{info.index}  {info.name}" + ("  (Barefaced's own output)" if info.is_own_output else ""))
