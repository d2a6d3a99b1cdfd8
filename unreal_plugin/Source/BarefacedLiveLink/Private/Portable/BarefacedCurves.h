// From the channels of the stream to the curves of a Live Link subject.
#pragma once

#include <map>
#include <string>

namespace Barefaced
{
using FValues = std::map<std::string, float>;

// What a subject has besides its action units.
enum class ECurveSet
{
	ActionUnits,
	ARKit,
	MetaHuman,
};

struct FCurveOptions
{
	ECurveSet Set = ECurveSet::ARKit;
	// Yaw, pitch and roll.
	float HeadScale[3] = {1.0f, 1.0f, 1.0f};
};

// The channels' names come from the stream, so that the plugin holds no list of them.
struct FChannels
{
	FValues Units;
	FValues Shapes;
	FValues Rotations;
};

// `Share` goes from 1 down to 0 to ease the face to rest.
FValues CurvesOf(const FChannels& Channels, const FCurveOptions& Options, float Share);
}
