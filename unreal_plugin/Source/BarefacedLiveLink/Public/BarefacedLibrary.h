#pragma once

#include "CoreMinimal.h"
#include "Kismet/BlueprintFunctionLibrary.h"

#include "BarefacedLibrary.generated.h"

/** The performer's own left and right. */
UENUM(BlueprintType)
enum class EBarefacedSide : uint8
{
	Either,
	Left,
	Right,
};

UCLASS()
class BAREFACEDLIVELINK_API UBarefacedLibrary : public UBlueprintFunctionLibrary
{
	GENERATED_BODY()

public:
	/** 0 to 1. Unit is the FACS number, such as 12 for a smile. A unit that has no sides ignores Side. */
	UFUNCTION(BlueprintPure, Category = "Barefaced")
	static float GetActionUnit(int32 Unit, EBarefacedSide Side, FName Subject = TEXT("Barefaced"));

	/** Any curve of the subject, such as JawOpen or Tracked. 0 if there is no such curve or subject. */
	UFUNCTION(BlueprintPure, Category = "Barefaced")
	static float GetFaceCurve(FName Curve, FName Subject = TEXT("Barefaced"));

	/** What is being received, or why nothing moves. */
	UFUNCTION(BlueprintPure, Category = "Barefaced")
	static FText GetBarefacedStatus();
};
