using UnrealBuildTool;

public class PrimitiveFace : ModuleRules
{
	public PrimitiveFace(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PrivateDependencyModuleNames.AddRange(new string[] { "BarefacedLiveLink", "Core", "CoreUObject", "Engine" });
	}
}
