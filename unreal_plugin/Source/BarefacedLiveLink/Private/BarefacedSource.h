#pragma once

#include "CoreMinimal.h"
#include "Common/UdpSocketReceiver.h"
#include "HAL/CriticalSection.h"
#include "ILiveLinkSource.h"
#include "Interfaces/IPv4/IPv4Endpoint.h"
#include "Portable/BarefacedStream.h"

class FSocket;
class ILiveLinkClient;

/** One UDP port. Datagrams are handled on the receiver's thread, and everything else on the game thread. */
class FBarefacedSource : public ILiveLinkSource
{
public:
	/** An empty endpoint is the one in the project's settings. */
	explicit FBarefacedSource(const FString& InEndpoint);
	virtual ~FBarefacedSource() override;

	static ILiveLinkClient* FindClient();
	static FText StatusOfAll();
	static void ShutDownAll();

	virtual void ReceiveClient(ILiveLinkClient* InClient, FGuid InSourceGuid) override;
	virtual void Update() override;
	virtual bool IsSourceStillValid() const override;
	virtual bool RequestSourceShutdown() override;
	virtual FText GetSourceType() const override;
	virtual FText GetSourceMachineName() const override;
	virtual FText GetSourceStatus() const override;

private:
	void Listen();
	void Close();
	void ReadSettings();
	void OnDatagram(const FArrayReaderPtr& Data, const FIPv4Endpoint& Sender);
	void Push(const std::vector<Barefaced::FSubjectFrame>& Frames);

	FString Endpoint;
	FString Fault;
	double RetrySeconds = 0.0;
	ILiveLinkClient* Client = nullptr;
	FGuid SourceGuid;
	FSocket* Socket = nullptr;
	TUniquePtr<FUdpSocketReceiver> Receiver;

	mutable FCriticalSection StreamLock;
	Barefaced::FStream Stream;
};
