using UnrealBuildTool;

public class PrimitiveFaceTarget : TargetRules
{
	public PrimitiveFaceTarget(TargetInfo Target) : base(Target)
	{
		Type = TargetType.Game;
		DefaultBuildSettings = BuildSettingsVersion.Latest;
		IncludeOrderVersion = EngineIncludeOrderVersion.Latest;
		ExtraModuleNames.Add("PrimitiveFace");
	}
}
