#include "BarefacedSettings.h"
#include "BarefacedSource.h"
#include "ILiveLinkClient.h"
#include "Misc/CoreDelegates.h"
#include "Modules/ModuleManager.h"

class FBarefacedModule : public IModuleInterface
{
public:
	virtual void StartupModule() override
	{
		// Live Link's client may not exist yet, and the sockets are gone by the time that modules shut down.
		FCoreDelegates::OnFEngineLoopInitComplete.AddRaw(this, &FBarefacedModule::StartSource);
		FCoreDelegates::OnEnginePreExit.AddRaw(this, &FBarefacedModule::StopSources);
	}

	virtual void ShutdownModule() override
	{
		FCoreDelegates::OnFEngineLoopInitComplete.RemoveAll(this);
		FCoreDelegates::OnEnginePreExit.RemoveAll(this);
	}

private:
	void StartSource()
	{
		ILiveLinkClient* Client = FBarefacedSource::FindClient();
		if (Client && !IsRunningCommandlet() && GetDefault<UBarefacedSettings>()->bStartAutomatically)
		{
			Client->AddSource(MakeShared<FBarefacedSource>(FString()));
		}
	}

	void StopSources() { FBarefacedSource::ShutDownAll(); }
};

IMPLEMENT_MODULE(FBarefacedModule, BarefacedLiveLink)
