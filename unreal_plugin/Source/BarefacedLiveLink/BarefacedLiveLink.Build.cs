using UnrealBuildTool;

public class BarefacedLiveLink : ModuleRules
{
	public BarefacedLiveLink(ReadOnlyTargetRules Target) : base(Target)
	{
		PCHUsage = PCHUsageMode.UseExplicitOrSharedPCHs;
		PublicDependencyModuleNames.AddRange(new string[] { "Core", "CoreUObject", "DeveloperSettings", "Engine" });
		PrivateDependencyModuleNames.AddRange(new string[] { "LiveLinkInterface", "Networking", "Sockets" });
	}
}
