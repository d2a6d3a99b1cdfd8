// Which channel moves which MetaHuman control. Which ARKit shape shows which action unit is the SDK's to say, so a
// control is listed under its shape, and under an action unit only for what the shapes cannot express.
#pragma once

namespace Barefaced
{
// In a control, * is L and R, and # is UL, UR, DL and DR. In a channel, * is that side, Left or Right.
struct FMetaHumanTerm
{
	const char* Channel;
	const char* Control;
	float Weight;
};

// A control is the sum of its terms.
constexpr FMetaHumanTerm MetaHumanTerms[] = {
	// Epic's ARKit poses mix the brow muscles. Here each action unit moves its own.
	{"BrowInnerUp", "browRaiseIn*", 1.0f},
	// That shape and AU01 are the stronger side, so these two lower the weaker one.
	{"AU01*", "browRaiseIn*", 1.0f},
	{"AU01", "browRaiseIn*", -1.0f},
	{"BrowOuterUp*", "browRaiseOuter*", 1.0f},
	{"BrowDown*", "browDown*", 1.0f},
	{"BrowDown*", "browLateral*", 1.0f},

	{"EyeBlink*", "eyeBlink*", 1.0f},
	{"EyeWide*", "eyeWiden*", 1.0f},
	{"EyeSquint*", "eyeSquintInner*", 1.0f},
	{"CheekSquint*", "eyeCheekRaise*", 1.0f},
	{"EyeLookUp*", "eyeLookUp*", 1.0f},
	{"EyeLookDown*", "eyeLookDown*", 1.0f},
	{"EyeLookOutLeft", "eyeLookLeftL", 1.0f},
	{"EyeLookInRight", "eyeLookLeftR", 1.0f},
	{"EyeLookInLeft", "eyeLookRightL", 1.0f},
	{"EyeLookOutRight", "eyeLookRightR", 1.0f},

	{"NoseSneer*", "noseWrinkle*", 1.0f},
	{"CheekPuff", "mouthCheekBlow*", 1.0f},
	{"CheekPuff", "mouthLipsBlow*", 1.0f},

	{"MouthUpperUp*", "mouthUpperLipRaise*", 1.0f},
	{"MouthSmile*", "mouthCornerPull*", 1.0f},
	{"MouthDimple*", "mouthDimple*", 1.0f},
	{"MouthFrown*", "mouthCornerDepress*", 1.0f},
	{"MouthLowerDown*", "mouthLowerLipDepress*", 1.0f},
	{"MouthStretch*", "mouthStretch*", 1.0f},
	{"MouthShrugLower", "jawChinRaiseD*", 1.0f},
	{"MouthShrugUpper", "jawChinRaiseU*", 1.0f},
	{"MouthPucker", "mouthLipsPurse#", 1.0f},
	{"MouthPucker", "mouthFunnel#", 0.75f},
	{"MouthPucker", "mouthLipsTowards#", 0.41f},
	{"MouthFunnel", "mouthFunnel#", 1.0f},
	{"AU23", "mouthLipsTighten#", 1.0f},
	{"MouthPress*", "mouthPressU*", 1.0f},
	{"MouthPress*", "mouthPressD*", 1.0f},
	{"MouthRollUpper", "mouthUpperLipRollIn*", 1.0f},
	{"MouthRollLower", "mouthLowerLipRollIn*", 1.0f},
	{"MouthLeft", "mouthLeft", 1.0f},
	{"MouthRight", "mouthRight", 1.0f},

	{"JawOpen", "jawOpen", 1.0f},
	{"JawForward", "jawFwd", 1.0f},
	{"JawLeft", "jawLeft", 1.0f},
	{"JawRight", "jawRight", 1.0f},
	{"TongueOut", "tongueOut", 0.77f},
	{"TongueOut", "tongueDown", 0.83f},
	{"TongueOut", "tongueWide", 0.63f},

	// Two channels that the plugin derives: MouthClose as a share of JawOpen, and the constant 1.
	{"LipsTogether", "mouthLipsTogether#", 1.0f},
	{"One", "noseWrinkleUpper*", 1.0f},
	// A MetaHuman skips its ARKit mapping when the subject has this control.
	{"One", "mouthUp", 0.0f},
};
}
