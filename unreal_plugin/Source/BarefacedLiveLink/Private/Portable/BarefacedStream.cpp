#include "BarefacedStream.h"

#include <algorithm>
#include <cstring>

namespace Barefaced
{
namespace
{
constexpr std::size_t MostPerformers = 16;
constexpr std::size_t MostChannels = 128;
constexpr std::size_t LongestName = 64;
constexpr double SilenceSeconds = 0.5;
constexpr double EaseSeconds = 0.5;
constexpr double FaultShownSeconds = 2.0;
constexpr float HalfTurn = 3.1415927f;

bool IsPlainName(const std::string& Name, const char* Punctuation)
{
	const auto IsAllowed = [Punctuation](char Letter)
	{
		return (Letter >= 'a' && Letter <= 'z') || (Letter >= 'A' && Letter <= 'Z') ||
			(Letter >= '0' && Letter <= '9') || std::strchr(Punctuation, Letter) != nullptr;
	};
	return !Name.empty() && Name.size() <= LongestName && std::all_of(Name.begin(), Name.end(), IsAllowed);
}

// Removes the last part of an address, and gives it.
std::string PopPart(std::string& Address)
{
	const std::size_t Slash = Address.rfind('/');
	const std::string Part = Slash == std::string::npos ? std::string() : Address.substr(Slash + 1);
	Address.resize(Slash == std::string::npos ? 0 : Slash);
	return Part;
}

float Bounded(float Value, float Least, float Most)
{
	return std::min(std::max(Value, Least), Most);
}
}

std::vector<FSubjectFrame> FStream::Receive(const std::uint8_t* Data, std::size_t Size, double NowSeconds)
{
	std::vector<FSubjectFrame> Frames;
	std::vector<FOscMessage> Messages;
	FaultSeconds = NowSeconds;
	if (!ParseOsc(Data, Size, Messages))
	{
		++MalformedCount;
		Fault = Size > 0 && Data[0] == 6 ? "Live Link Face packets arrive here. Send with --osc, not --livelink"
										 : "What arrives here is not OSC. Choose a port that nothing else sends to";
		return Frames;
	}
	Fault = "OSC arrives here, but no Barefaced frames. Send with --osc, not --vmc";
	for (const FOscMessage& Message : Messages)
	{
		if (Take(Message, NowSeconds, Frames))
		{
			Fault = nullptr;
		}
	}
	return Frames;
}

bool FStream::Take(const FOscMessage& Message, double NowSeconds, std::vector<FSubjectFrame>& OutFrames)
{
	const std::vector<float>& Numbers = Message.Numbers;
	std::string Prefix = Message.Address;
	const std::string Name = PopPart(Prefix);
	if (Name == "frame" && Numbers.size() >= 5)
	{
		FPerformer* Performer = PerformerAt(Prefix, NowSeconds);
		if (Performer)
		{
			Performer->bMoving = true;
			Performer->bTracked = Numbers[2] > 0.0f;
			Performer->bWorn = Numbers[3] > 0.0f;
			Performer->Confidence = Bounded(Numbers[4], 0.0f, 1.0f);
			OutFrames.push_back(Publish(Prefix, *Performer, 1.0f));
		}
		return Performer != nullptr;
	}
	const std::string Group = PopPart(Prefix);
	const bool bAngle = Group == "rotation";
	const bool bKnown = (bAngle || Group == "shape" || Group == "au") && Numbers.size() == 1 && IsPlainName(Name, "");
	FPerformer* Performer = bKnown ? PerformerAt(Prefix, NowSeconds) : nullptr;
	if (Performer)
	{
		FChannels& Channels = Performer->Channels;
		FValues& Values = bAngle ? Channels.Rotations : Group == "au" ? Channels.Units : Channels.Shapes;
		if (Values.size() < MostChannels || Values.count(Name) > 0)
		{
			Values[Name] = bAngle ? Bounded(Numbers[0], -HalfTurn, HalfTurn) : Bounded(Numbers[0], 0.0f, 1.0f);
		}
	}
	return Performer != nullptr;
}

FStream::FPerformer* FStream::PerformerAt(const std::string& Prefix, double NowSeconds)
{
	if (Performers.count(Prefix) == 0)
	{
		if (Prefix.size() < 2 || !IsPlainName(Prefix, "/_.-"))
		{
			return nullptr;
		}
		if (Performers.size() >= MostPerformers)
		{
			const auto Gone = std::find_if(Performers.begin(), Performers.end(), [NowSeconds](const auto& Pair)
				{ return NowSeconds - Pair.second.HeardSeconds > SilenceSeconds + EaseSeconds; });
			if (Gone == Performers.end())
			{
				return nullptr;
			}
			Performers.erase(Gone);
		}
	}
	FPerformer& Performer = Performers[Prefix];
	Performer.HeardSeconds = NowSeconds;
	return &Performer;
}

FSubjectFrame FStream::Publish(const std::string& Prefix, FPerformer& Performer, float Share) const
{
	FValues Curves = CurvesOf(Performer.Channels, Options, Share);
	Curves["Tracked"] = Performer.bTracked ? 1.0f : 0.0f;
	Curves["Worn"] = Performer.bWorn ? 1.0f : 0.0f;
	Curves["Confidence"] = Performer.Confidence * Share;
	FSubjectFrame Frame;
	Frame.Subject = Prefix.substr(1);
	std::replace(Frame.Subject.begin(), Frame.Subject.end(), '/', '_');
	std::vector<std::string> Names;
	for (const auto& Pair : Curves)
	{
		Names.push_back(Pair.first);
		Frame.Values.push_back(Pair.second);
	}
	if (Names != Performer.Names)
	{
		Frame.NewNames = Performer.Names = Names;
	}
	return Frame;
}

std::vector<FSubjectFrame> FStream::Tick(double NowSeconds)
{
	std::vector<FSubjectFrame> Frames;
	for (auto& Pair : Performers)
	{
		FPerformer& Performer = Pair.second;
		const double Eased = (NowSeconds - Performer.HeardSeconds - SilenceSeconds) / EaseSeconds;
		if (Performer.bMoving && Eased > 0.0)
		{
			Performer.bTracked = false;
			Performer.bMoving = Eased < 1.0;
			Frames.push_back(Publish(Pair.first, Performer, float(std::max(1.0 - Eased, 0.0))));
		}
	}
	return Frames;
}

std::string FStream::Status(double NowSeconds) const
{
	std::string Line;
	bool bHeardBefore = false;
	for (const auto& Pair : Performers)
	{
		const FPerformer& Performer = Pair.second;
		bHeardBefore = bHeardBefore || !Performer.Names.empty();
		if (Performer.bMoving && NowSeconds - Performer.HeardSeconds <= SilenceSeconds)
		{
			Line += (Line.empty() ? "" : "; ") + std::string(Performer.bTracked ? "Receiving " : "No face in view for ");
			Line += Pair.first;
		}
	}
	if (Line.empty())
	{
		Line = Fault && NowSeconds - FaultSeconds <= FaultShownSeconds ? Fault
			: bHeardBefore ? "The stream has stopped. Start Barefaced again"
						   : "Nothing has arrived. Run Barefaced with --osc to this port, and check the firewall";
	}
	return MalformedCount > 0 ? Line + " (" + std::to_string(MalformedCount) + " malformed)" : Line;
}
}
