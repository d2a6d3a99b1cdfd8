#include "PrimitiveFace.h"

#include "BarefacedLibrary.h"
#include "Camera/CameraComponent.h"
#include "Components/DirectionalLightComponent.h"
#include "Components/StaticMeshComponent.h"
#include "Engine/StaticMesh.h"
#include "Materials/MaterialInstanceDynamic.h"
#include "Modules/ModuleManager.h"

IMPLEMENT_PRIMARY_GAME_MODULE(FDefaultGameModuleImpl, PrimitiveFace, "PrimitiveFace");

APrimitiveFacePawn::APrimitiveFacePawn()
{
	PrimaryActorTick.bCanEverTick = true;
	SetRootComponent(CreateDefaultSubobject<USceneComponent>(TEXT("Root")));
	Head = CreateDefaultSubobject<USceneComponent>(TEXT("Head"));
	Head->SetupAttachment(GetRootComponent());

	UCameraComponent* Camera = CreateDefaultSubobject<UCameraComponent>(TEXT("Camera"));
	Camera->SetupAttachment(GetRootComponent());
	Camera->SetRelativeLocationAndRotation(FVector(170, 0, 0), FRotator(0, 180, 0));

	UDirectionalLightComponent* Light = CreateDefaultSubobject<UDirectionalLightComponent>(TEXT("Light"));
	Light->SetMobility(EComponentMobility::Movable);
	Light->SetupAttachment(GetRootComponent());
	Light->SetRelativeLocationAndRotation(FVector(0, 0, 0), FRotator(-20, 165, 0));
}

void APrimitiveFacePawn::Tick(float DeltaSeconds)
{
	Super::Tick(DeltaSeconds);
	const auto Curve = [](const TCHAR* Name) { return UBarefacedLibrary::GetFaceCurve(Name); };
	const auto Degrees = [&Curve](const TCHAR* Name) { return FMath::RadiansToDegrees(Curve(Name)); };
	const FLinearColor Skin(0.8f, 0.5f, 0.3f), White(1, 1, 1), Dark(0.02f, 0.01f, 0.01f), Red(0.4f, 0.02f, 0.02f);

	// Unreal's yaw is positive to the right, and Live Link's head yaw to the left.
	Head->SetRelativeRotation(FRotator(Degrees(TEXT("HeadPitch")), -Degrees(TEXT("HeadYaw")), Degrees(TEXT("HeadRoll"))));
	Place(TEXT("Skull"), Skin, FVector(0, 0, 0), FVector(60, 90, 110));
	Place(TEXT("Nose"), Skin, FVector(30, 0, -3), FVector(14, 11, 18));
	const float Jaw = UBarefacedLibrary::GetActionUnit(26, EBarefacedSide::Either);
	const float Pucker = UBarefacedLibrary::GetActionUnit(18, EBarefacedSide::Either);
	Place(TEXT("Mouth"), Red, FVector(26, 0, -24 - 6 * Jaw), FVector(8, 26 - 12 * Pucker, 3 + 18 * Jaw));

	for (const EBarefacedSide Side : {EBarefacedSide::Left, EBarefacedSide::Right})
	{
		const bool bLeft = Side == EBarefacedSide::Left;
		const float Out = bLeft ? -1.0f : 1.0f;
		const auto Unit = [Side](int32 Number) { return UBarefacedLibrary::GetActionUnit(Number, Side); };
		const auto Part = [bLeft](const TCHAR* Name) { return FName(Name, bLeft ? 1 : 2); };

		const float Open = FMath::Max(0.05f, 1 - Unit(45) - 0.4f * Unit(7) + 0.4f * Unit(5));
		const float Rightward = Curve(bLeft ? TEXT("LeftEyeYaw") : TEXT("RightEyeYaw"));
		const float Downward = Curve(bLeft ? TEXT("LeftEyePitch") : TEXT("RightEyePitch"));
		Place(Part(TEXT("Eye")), White, FVector(26, 17 * Out, 12), FVector(8, 18, 12 * Open));
		Place(Part(TEXT("Pupil")), Dark, FVector(29, 17 * Out + 9 * Rightward, 12 - 6 * Downward * Open),
			FVector(4, 6, 6 * Open));

		const float Inner = Unit(1) - Unit(4), Outer = Unit(2);
		Place(Part(TEXT("Brow")), Dark, FVector(25, 17 * Out, 24 + 4 * (Inner + Outer)), FVector(6, 22, 4),
			20 * Out * (Inner - Outer));

		const float Lift = Unit(12) - Unit(15);
		Place(Part(TEXT("Corner")), Red, FVector(26, (14 + 4 * Unit(20) - 6 * Pucker) * Out, -24 + 4 * Lift),
			FVector(6, 14, 3), -35 * Out * Lift);
	}
}

void APrimitiveFacePawn::Place(FName Part, const FLinearColor& Colour, const FVector& Centre, const FVector& Size, float Roll)
{
	TObjectPtr<UStaticMeshComponent>& Mesh = Parts.FindOrAdd(Part);
	if (!Mesh)
	{
		Mesh = NewObject<UStaticMeshComponent>(this);
		Mesh->SetStaticMesh(LoadObject<UStaticMesh>(nullptr, TEXT("/Engine/BasicShapes/Sphere.Sphere")));
		UMaterialInstanceDynamic* Paint = UMaterialInstanceDynamic::Create(
			LoadObject<UMaterialInterface>(nullptr, TEXT("/Engine/BasicShapes/BasicShapeMaterial.BasicShapeMaterial")), this);
		Paint->SetVectorParameterValue(TEXT("Color"), Colour);
		Mesh->SetMaterial(0, Paint);
		Mesh->SetupAttachment(Head);
		Mesh->RegisterComponent();
	}
	Mesh->SetRelativeLocationAndRotation(Centre, FRotator(0, 0, Roll));
	// The engine's sphere is 100 units across.
	Mesh->SetRelativeScale3D(Size / 100.0f);
}

void APrimitiveFaceHud::DrawHUD()
{
	Super::DrawHUD();
	DrawText(UBarefacedLibrary::GetBarefacedStatus().ToString(), FLinearColor(1, 1, 1), 20.0f, 20.0f);
}

APrimitiveFaceGameMode::APrimitiveFaceGameMode()
{
	DefaultPawnClass = APrimitiveFacePawn::StaticClass();
	HUDClass = APrimitiveFaceHud::StaticClass();
}
