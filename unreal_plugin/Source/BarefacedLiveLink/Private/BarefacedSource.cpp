#include "BarefacedSource.h"

#include "BarefacedSettings.h"
#include "Common/UdpSocketBuilder.h"
#include "Features/IModularFeatures.h"
#include "HAL/PlatformTime.h"
#include "ILiveLinkClient.h"
#include "LiveLinkTypes.h"
#include "Misc/ScopeLock.h"
#include "Roles/LiveLinkBasicRole.h"
#include "SocketSubsystem.h"
#include "Sockets.h"

// The sources that Live Link holds.
static TArray<FBarefacedSource*> GBarefacedSources;

FBarefacedSource::FBarefacedSource(const FString& InEndpoint)
	: Endpoint(InEndpoint.IsEmpty() ? GetDefault<UBarefacedSettings>()->Endpoint : InEndpoint)
{
}

FBarefacedSource::~FBarefacedSource()
{
	Close();
}

ILiveLinkClient* FBarefacedSource::FindClient()
{
	IModularFeatures& Features = IModularFeatures::Get();
	return Features.IsModularFeatureAvailable(ILiveLinkClient::ModularFeatureName)
		? &Features.GetModularFeature<ILiveLinkClient>(ILiveLinkClient::ModularFeatureName)
		: nullptr;
}

FText FBarefacedSource::StatusOfAll()
{
	FString Lines;
	for (const FBarefacedSource* Source : GBarefacedSources)
	{
		Lines += Lines.IsEmpty() ? TEXT("") : TEXT("\n");
		Lines += Source->Endpoint + TEXT(": ") + Source->GetSourceStatus().ToString();
	}
	const FString Absent = TEXT("There is no source. Turn on Start Automatically in Project Settings, Barefaced");
	return FText::FromString(Lines.IsEmpty() ? Absent : Lines);
}

void FBarefacedSource::ShutDownAll()
{
	while (GBarefacedSources.Num() > 0)
	{
		GBarefacedSources[0]->Close();
	}
}

void FBarefacedSource::ReceiveClient(ILiveLinkClient* InClient, FGuid InSourceGuid)
{
	Client = InClient;
	SourceGuid = InSourceGuid;
	GBarefacedSources.AddUnique(this);
	ReadSettings();
	Listen();
}

void FBarefacedSource::Update()
{
	if (!Client)
	{
		return;
	}
	if (!Socket && FPlatformTime::Seconds() >= RetrySeconds)
	{
		Listen();
	}
	ReadSettings();
	std::vector<Barefaced::FSubjectFrame> Frames;
	{
		FScopeLock Lock(&StreamLock);
		Frames = Stream.Tick(FPlatformTime::Seconds());
	}
	Push(Frames);
}

bool FBarefacedSource::IsSourceStillValid() const
{
	return Socket != nullptr;
}

bool FBarefacedSource::RequestSourceShutdown()
{
	Close();
	return true;
}

FText FBarefacedSource::GetSourceType() const
{
	return FText::FromString(TEXT("Barefaced"));
}

FText FBarefacedSource::GetSourceMachineName() const
{
	return FText::FromString(Endpoint);
}

FText FBarefacedSource::GetSourceStatus() const
{
	FScopeLock Lock(&StreamLock);
	return FText::FromString(Socket ? FString(UTF8_TO_TCHAR(Stream.Status(FPlatformTime::Seconds()).c_str())) : Fault);
}

void FBarefacedSource::Listen()
{
	RetrySeconds = FPlatformTime::Seconds() + 5.0;
	FIPv4Endpoint Local;
	if (!FIPv4Endpoint::Parse(Endpoint, Local))
	{
		Fault = TEXT("The endpoint is not ADDRESS:PORT. Correct it in Project Settings, Barefaced");
		return;
	}
	// Not reusable: that would hide a clash, and split the stream between two listeners.
	Socket = FUdpSocketBuilder(TEXT("Barefaced")).AsNonBlocking().BoundToEndpoint(Local).WithReceiveBufferSize(1 << 17).Build();
	if (!Socket)
	{
		Fault = TEXT("The port cannot be opened. Close the other editor, game or source that has it, or choose another");
		return;
	}
	Receiver = MakeUnique<FUdpSocketReceiver>(Socket, FTimespan::FromMilliseconds(100), TEXT("Barefaced"));
	Receiver->OnDataReceived().BindRaw(this, &FBarefacedSource::OnDatagram);
	Receiver->Start();
}

void FBarefacedSource::Close()
{
	// This joins the receiver's thread, so nothing below is still in use.
	Receiver.Reset();
	if (Socket)
	{
		Socket->Close();
		ISocketSubsystem::Get(PLATFORM_SOCKETSUBSYSTEM)->DestroySocket(Socket);
		Socket = nullptr;
	}
	Client = nullptr;
	Fault = TEXT("Closed");
	GBarefacedSources.Remove(this);
}

void FBarefacedSource::ReadSettings()
{
	const UBarefacedSettings* Settings = GetDefault<UBarefacedSettings>();
	FScopeLock Lock(&StreamLock);
	// The two enumerations are in the same order.
	Stream.Options.Set = static_cast<Barefaced::ECurveSet>(Settings->Curves);
	for (int32 Axis = 0; Axis < 3; ++Axis)
	{
		Stream.Options.HeadScale[Axis] = static_cast<float>(Settings->HeadScale[Axis]);
	}
}

void FBarefacedSource::OnDatagram(const FArrayReaderPtr& Data, const FIPv4Endpoint&)
{
	std::vector<Barefaced::FSubjectFrame> Frames;
	{
		FScopeLock Lock(&StreamLock);
		Frames = Stream.Receive(Data->GetData(), static_cast<std::size_t>(Data->Num()), FPlatformTime::Seconds());
	}
	Push(Frames);
}

// Never under StreamLock: Live Link holds a lock of its own while it calls Update.
void FBarefacedSource::Push(const std::vector<Barefaced::FSubjectFrame>& Frames)
{
	for (const Barefaced::FSubjectFrame& Frame : Frames)
	{
		const FLiveLinkSubjectKey Key(SourceGuid, FName(Frame.Subject.c_str()));
		if (!Frame.NewNames.empty())
		{
			FLiveLinkStaticDataStruct Names(FLiveLinkBaseStaticData::StaticStruct());
			for (const std::string& Name : Frame.NewNames)
			{
				Names.Cast<FLiveLinkBaseStaticData>()->PropertyNames.Add(FName(Name.c_str()));
			}
			Client->PushSubjectStaticData_AnyThread(Key, ULiveLinkBasicRole::StaticClass(), MoveTemp(Names));
		}
		FLiveLinkFrameDataStruct Values(FLiveLinkBaseFrameData::StaticStruct());
		FLiveLinkBaseFrameData* Base = Values.Cast<FLiveLinkBaseFrameData>();
		Base->WorldTime = FLiveLinkWorldTime(FPlatformTime::Seconds());
		Base->PropertyValues.Append(Frame.Values.data(), static_cast<int32>(Frame.Values.size()));
		Client->PushSubjectFrameData_AnyThread(Key, MoveTemp(Values));
	}
}
