using UnrealBuildTool;

public class PrimitiveFaceEditorTarget : TargetRules
{
	public PrimitiveFaceEditorTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Editor;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("PrimitiveFace");
	}
}
