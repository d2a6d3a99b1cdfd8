#include "BarefacedCurves.h"

#include "BarefacedMetaHumanTable.h"

#include <algorithm>
#include <vector>

namespace Barefaced
{
namespace
{
constexpr float DegreesPerRadian = 57.29578f;
// Below this the lips are held by MouthClose alone: noise in two small numbers would swing their ratio fully.
constexpr float LeastJawOpen = 0.1f;
const char* const HeadCurveNames[] = {"HeadYaw", "HeadPitch", "HeadRoll"};

struct FSidedTerm
{
	std::string Channel;
	std::string Curve;
	float Weight;
};

std::string WithEnding(std::string Name, char Mark, const char* Ending)
{
	return Name.back() == Mark ? Name.replace(Name.size() - 1, 1, Ending) : Name;
}

std::vector<FSidedTerm> ExpandedTerms()
{
	std::vector<FSidedTerm> Terms;
	for (const FMetaHumanTerm& Term : MetaHumanTerms)
	{
		const std::string Curve = std::string("CTRL_expressions_") + Term.Control;
		const char Mark = Curve.back();
		using FEndings = std::vector<std::string>;
		const FEndings Endings =
			Mark == '*' ? FEndings({"L", "R"}) : Mark == '#' ? FEndings({"UL", "UR", "DL", "DR"}) : FEndings(1);
		for (const std::string& Ending : Endings)
		{
			const std::string Channel = WithEnding(Term.Channel, '*', Ending == "L" ? "Left" : "Right");
			Terms.push_back({Channel, Ending.empty() ? Curve : WithEnding(Curve, Mark, Ending.c_str()), Term.Weight});
		}
	}
	return Terms;
}

void AddScaled(const FValues& Values, float Share, FValues& OutCurves)
{
	for (const auto& Pair : Values)
	{
		OutCurves[Pair.first] = Pair.second * Share;
	}
}

FValues MetaHumanCurves(FValues Inputs, float Share)
{
	static const std::vector<FSidedTerm> Terms = ExpandedTerms();
	Inputs["One"] = 1.0f;
	Inputs["LipsTogether"] = Share * Inputs["MouthClose"] / std::max(Inputs["JawOpen"], LeastJawOpen);
	FValues Curves;
	for (const FSidedTerm& Term : Terms)
	{
		Curves[Term.Curve] += Term.Weight * Inputs[Term.Channel];
	}
	for (auto& Pair : Curves)
	{
		Pair.second = std::min(std::max(Pair.second, 0.0f), 1.0f);
	}
	for (const char* Name : HeadCurveNames)
	{
		Curves[Name] = Inputs[Name] * DegreesPerRadian;
	}
	// As Epic's own webcam subject has them.
	Curves["HeadControlSwitch"] = Curves["MHFDSVersion"] = Curves["DisableFaceOverride"] = 1.0f;
	return Curves;
}
}

FValues CurvesOf(const FChannels& Channels, const FCurveOptions& Options, float Share)
{
	FValues Curves;
	AddScaled(Channels.Units, Share, Curves);
	if (Options.Set == ECurveSet::ActionUnits)
	{
		return Curves;
	}
	AddScaled(Channels.Shapes, Share, Curves);
	AddScaled(Channels.Rotations, Share, Curves);
	for (int Axis = 0; Axis < 3; ++Axis)
	{
		Curves[HeadCurveNames[Axis]] *= Options.HeadScale[Axis];
	}
	if (Options.Set == ECurveSet::MetaHuman)
	{
		Curves = MetaHumanCurves(Curves, Share);
		AddScaled(Channels.Units, Share, Curves);
	}
	return Curves;
}
}
