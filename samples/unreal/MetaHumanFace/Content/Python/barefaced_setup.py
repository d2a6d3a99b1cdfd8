"""Puts the project's MetaHuman in a level of its own, and points its face at Barefaced.

In the Unreal editor, choose Tools, Execute Python Script, and this file. It can be run again.
"""

import unreal

SUBJECT = "Barefaced"
LEVEL = "/Game/Barefaced/Face"
FOLDER = "/Game/MetaHumans"

# The switches belong to the character's Blueprint, and have changed twice: (the subject, the ones to turn on).
GENERATIONS = (
    ("LiveLinkSubject", ("UseLiveLink", "UseARKit")),
    ("ARKitFaceSubj", ("UseARKitFace",)),
    ("LLink_Face_Subj", ("LLink_Face_Head",)),
)


def find_metahuman():
    """The first asset named /Game/MetaHumans/NAME/BP_NAME."""
    for path in sorted(str(asset).split(".")[0] for asset in unreal.EditorAssetLibrary.list_assets(FOLDER)):
        folder, name = path.split("/")[-2:]
        if name == f"BP_{folder}":
            return path
    return None


def try_to_set(actor, name, value):
    try:
        actor.set_editor_property(name, value)
    except Exception:  # Unreal raises no narrower class for a property that is not there.
        return False
    return True


def connect(actor):
    """Gives the switches that could not be set."""
    for subject, switches in GENERATIONS:
        if try_to_set(actor, subject, unreal.LiveLinkSubjectName(SUBJECT)):
            return [switch for switch in switches if not try_to_set(actor, switch, True)]
    return ["the face's Live Link subject"]


def main():
    path = find_metahuman()
    if path is None:
        unreal.log_error(f"There is no MetaHuman in {FOLDER}. Add one, and run this script again.")
        return
    if unreal.EditorLoadingAndSavingUtils.get_dirty_map_packages():
        unreal.log_error("The open level has unsaved changes. Save it, and run this script again.")
        return
    levels = unreal.get_editor_subsystem(unreal.LevelEditorSubsystem)
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    if not (levels.load_level if unreal.EditorAssetLibrary.does_asset_exist(LEVEL) else levels.new_level)(LEVEL):
        unreal.log_error(f"{LEVEL} cannot be opened. Stop playing in the editor, and run this script again.")
        return
    character = unreal.EditorAssetLibrary.load_blueprint_class(path)
    actor = next((each for each in actors.get_all_level_actors() if each.get_class() == character), None)
    if actor is None:
        # A MetaHuman faces +Y.
        actor = actors.spawn_actor_from_class(character, unreal.Vector(0, 0, 0))
        actors.spawn_actor_from_class(unreal.DirectionalLight, unreal.Vector(0, 200, 250), unreal.Rotator(0, -20, -70))
    missed = connect(actor)
    for mesh in actor.get_components_by_class(unreal.SkeletalMeshComponent):
        mesh.set_update_animation_in_editor(True)
    editor = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem)
    editor.set_level_viewport_camera_info(unreal.Vector(0, 80, 155), unreal.Rotator(0, 0, -90))
    levels.save_current_level()
    if missed:
        unreal.log_warning(f"Could not set {', '.join(missed)}. Select the MetaHuman, and set that under Details.")
    else:
        unreal.log(f"{path} follows the subject {SUBJECT}. Now run: barefaced unreal test")


if __name__ == "__main__":
    main()
