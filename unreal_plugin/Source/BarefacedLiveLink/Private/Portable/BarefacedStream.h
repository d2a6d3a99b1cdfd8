// The state of one port: datagrams in, frames for Live Link out, and a line that says why nothing moves.
// It has no clock and no lock: its owner passes the time, and calls it from one thread at a time.
#pragma once

#include "BarefacedCurves.h"
#include "BarefacedOsc.h"

namespace Barefaced
{
struct FSubjectFrame
{
	std::string Subject;
	// Empty if they are the same as in the subject's last frame.
	std::vector<std::string> NewNames;
	std::vector<float> Values;
};

class FStream
{
public:
	FCurveOptions Options;

	// Gives the frames that this datagram completes.
	std::vector<FSubjectFrame> Receive(const std::uint8_t* Data, std::size_t Size, double NowSeconds);
	// Gives frames that ease to rest the subjects whose sender has stopped.
	std::vector<FSubjectFrame> Tick(double NowSeconds);
	std::string Status(double NowSeconds) const;

private:
	struct FPerformer
	{
		FChannels Channels;
		std::vector<std::string> Names;
		double HeardSeconds = 0.0;
		float Confidence = 0.0f;
		bool bTracked = false;
		bool bWorn = false;
		bool bMoving = false;
	};

	bool Take(const FOscMessage& Message, double NowSeconds, std::vector<FSubjectFrame>& OutFrames);
	FPerformer* PerformerAt(const std::string& Prefix, double NowSeconds);
	FSubjectFrame Publish(const std::string& Prefix, FPerformer& Performer, float Share) const;

	std::map<std::string, FPerformer> Performers;
	// What was wrong with the last datagram, if anything.
	const char* Fault = nullptr;
	double FaultSeconds = 0.0;
	std::uint64_t MalformedCount = 0;
};
}
