#include "BarefacedLibrary.h"

#include "BarefacedSource.h"
#include "ILiveLinkClient.h"
#include "LiveLinkTypes.h"
#include "Roles/LiveLinkBasicRole.h"

static bool FindBarefacedCurve(FName Subject, FName Curve, float& OutValue)
{
	ILiveLinkClient* Client = FBarefacedSource::FindClient();
	FLiveLinkSubjectFrameData Frame;
	if (!Client || !Client->EvaluateFrame_AnyThread(Subject, ULiveLinkBasicRole::StaticClass(), Frame))
	{
		return false;
	}
	const FLiveLinkBaseStaticData* Names = Frame.StaticData.Cast<FLiveLinkBaseStaticData>();
	const FLiveLinkBaseFrameData* Values = Frame.FrameData.Cast<FLiveLinkBaseFrameData>();
	return Names && Values && Names->FindPropertyValue(*Values, Curve, OutValue);
}

float UBarefacedLibrary::GetActionUnit(int32 Unit, EBarefacedSide Side, FName Subject)
{
	const FString Name = FString::Printf(TEXT("AU%02d"), Unit);
	const FString Sided = Name + (Side == EBarefacedSide::Left ? TEXT("Left") : TEXT("Right"));
	float Value = 0.0f;
	if (Side != EBarefacedSide::Either && FindBarefacedCurve(Subject, FName(*Sided), Value))
	{
		return Value;
	}
	return GetFaceCurve(FName(*Name), Subject);
}

float UBarefacedLibrary::GetFaceCurve(FName Curve, FName Subject)
{
	float Value = 0.0f;
	return FindBarefacedCurve(Subject, Curve, Value) ? Value : 0.0f;
}

FText UBarefacedLibrary::GetBarefacedStatus()
{
	return FBarefacedSource::StatusOfAll();
}
