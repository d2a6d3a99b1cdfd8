// Stand-ins for what the plugin and the sample use of Unreal, declared from its API reference. Compiling against
// them finds slips in our own code. It does not show that Unreal accepts it.
#pragma once
#include <cstdint>
#include <initializer_list>

#define UCLASS(...)
#define UENUM(...)
#define UMETA(...)
#define UPROPERTY(...)
#define UFUNCTION(...)
#define GENERATED_BODY() public: static UClass* StaticClass(); private:
#define BAREFACEDLIVELINK_API
#define TEXT(Text) u##Text
#define UTF8_TO_TCHAR(Text) Widened(Text)
#define PLATFORM_SOCKETSUBSYSTEM FName("")
#define IMPLEMENT_MODULE(Class, Name) IModuleInterface* Make##Name() { return new Class; }
#define IMPLEMENT_PRIMARY_GAME_MODULE(Class, Name, Title) static_assert(true, Title)

using uint8 = std::uint8_t;
using int32 = std::int32_t;
using TCHAR = char16_t;
const TCHAR* Widened(const char*);
bool IsRunningCommandlet();

template <class T> struct TArray
{
	int32 Num() const; T* GetData(); T& operator[](int32); T* begin(); T* end();
	int32 Add(const T&); int32 AddUnique(const T&); int32 Remove(const T&); void Append(const T*, int32);
};
template <class K, class V> struct TMap { V& FindOrAdd(const K&); };
template <class T> struct TObjectPtr { TObjectPtr& operator=(T*); T* operator->() const; operator T*() const; };
template <class T> struct TUniquePtr { T* operator->() const; void Reset(); };
template <class T> struct TSharedRef { T* Object; };
template <class T> struct TSharedPtr
{
	template <class U> TSharedPtr(const TSharedRef<U>& Other) : Object(Other.Object) {}
	T* operator->() const;
	T* Object;
};
template <class T, class... A> TSharedRef<T> MakeShared(A&&... Arguments) { return {new T(Arguments...)}; }
template <class T, class... A> TUniquePtr<T> MakeUnique(A&&... Arguments) { T Checked(Arguments...); return {}; }
template <class T> T&& MoveTemp(T&);
template <class... A> struct TDelegate
{
	template <class T> void BindRaw(T*, void (T::*)(A...));
	template <class T> void AddRaw(T*, void (T::*)(A...));
	void RemoveAll(const void*);
};

struct FString
{
	FString(); FString(const TCHAR*); bool IsEmpty() const; const TCHAR* operator*() const;
	FString operator+(const FString&) const; FString& operator+=(const FString&);
	static FString Printf(const TCHAR*, ...);
};
struct FName { FName(const char*); FName(const TCHAR*); FName(const TCHAR*, int32); };
struct FText { static FText FromString(const FString&); const FString& ToString() const; };
struct FGuid {};
struct FVector { FVector(double, double, double); double operator[](int32) const; FVector operator/(double) const; };
struct FRotator { FRotator(double Pitch, double Yaw, double Roll); };
struct FLinearColor { FLinearColor(float, float, float); };
struct FMath { template <class T> static T Max(T, T); static float RadiansToDegrees(float); };
struct FTimespan { static FTimespan FromMilliseconds(double); };
struct FPlatformTime { static double Seconds(); };
struct FCriticalSection {};
struct FScopeLock { explicit FScopeLock(FCriticalSection*); };
struct FCoreDelegates { static TDelegate<> OnFEngineLoopInitComplete, OnEnginePreExit; };
struct IModuleInterface { virtual ~IModuleInterface(); virtual void StartupModule(); virtual void ShutdownModule(); };
struct IModularFeatures
{
	static IModularFeatures& Get(); bool IsModularFeatureAvailable(FName); template <class T> T& GetModularFeature(FName);
};

struct UClass; struct UScriptStruct;
struct UObject { virtual ~UObject(); template <class T> T* CreateDefaultSubobject(FName); };
template <class T> const T* GetDefault();
template <class T> T* NewObject(UObject*);
template <class T> T* LoadObject(UObject*, const TCHAR*);
struct UDeveloperSettings : UObject { virtual FName GetCategoryName() const; };
struct UBlueprintFunctionLibrary : UObject {};

class FSocket { public: bool Close(); };
struct ISocketSubsystem { static ISocketSubsystem* Get(const FName&); void DestroySocket(FSocket*); };
struct FIPv4Endpoint { static bool Parse(const FString&, FIPv4Endpoint&); };
using FArrayReaderPtr = TSharedPtr<TArray<uint8>>;
struct FUdpSocketBuilder
{
	FUdpSocketBuilder(const FString&); FUdpSocketBuilder& AsNonBlocking(); FSocket* Build() const;
	FUdpSocketBuilder& BoundToEndpoint(const FIPv4Endpoint&); FUdpSocketBuilder& WithReceiveBufferSize(int32);
};
struct FUdpSocketReceiver
{
	FUdpSocketReceiver(FSocket*, const FTimespan&, const TCHAR*); void Start();
	TDelegate<const FArrayReaderPtr&, const FIPv4Endpoint&>& OnDataReceived();
};

struct FLiveLinkWorldTime { FLiveLinkWorldTime(double); };
struct FLiveLinkSubjectName { FLiveLinkSubjectName(FName); };
struct FLiveLinkSubjectKey { FLiveLinkSubjectKey(FGuid, FName); };
struct FLiveLinkBaseFrameData { static UScriptStruct* StaticStruct(); FLiveLinkWorldTime WorldTime; TArray<float> PropertyValues; };
struct FLiveLinkBaseStaticData
{
	static UScriptStruct* StaticStruct(); TArray<FName> PropertyNames;
	bool FindPropertyValue(const FLiveLinkBaseFrameData&, FName, float&) const;
};
template <class B> struct TDataStruct { TDataStruct(); TDataStruct(const UScriptStruct*); template <class T> B* Cast(); };
using FLiveLinkStaticDataStruct = TDataStruct<FLiveLinkBaseStaticData>;
using FLiveLinkFrameDataStruct = TDataStruct<FLiveLinkBaseFrameData>;
struct FLiveLinkSubjectFrameData { FLiveLinkStaticDataStruct StaticData; FLiveLinkFrameDataStruct FrameData; };
struct ULiveLinkBasicRole { static UClass* StaticClass(); };
class ILiveLinkClient;
struct ILiveLinkSource
{
	virtual ~ILiveLinkSource(); virtual void ReceiveClient(ILiveLinkClient*, FGuid) = 0; virtual void Update();
	virtual bool IsSourceStillValid() const = 0; virtual bool RequestSourceShutdown() = 0;
	virtual FText GetSourceType() const = 0; virtual FText GetSourceMachineName() const = 0; virtual FText GetSourceStatus() const = 0;
};
class ILiveLinkClient
{
public:
	static FName ModularFeatureName; FGuid AddSource(TSharedPtr<ILiveLinkSource>);
	void PushSubjectStaticData_AnyThread(const FLiveLinkSubjectKey&, UClass*, FLiveLinkStaticDataStruct&&);
	void PushSubjectFrameData_AnyThread(const FLiveLinkSubjectKey&, FLiveLinkFrameDataStruct&&);
	bool EvaluateFrame_AnyThread(FLiveLinkSubjectName, UClass*, FLiveLinkSubjectFrameData&);
};
struct ULiveLinkSourceFactory : UObject
{
	enum class EMenuType { SubPanel, MenuEntry, Disabled };
	virtual FText GetSourceDisplayName() const; virtual FText GetSourceTooltip() const; virtual EMenuType GetMenuType() const;
	virtual TSharedPtr<ILiveLinkSource> CreateSource(const FString&) const;
};

namespace EComponentMobility { enum Type { Static, Stationary, Movable }; }
struct UStaticMesh; struct UMaterialInterface {};
struct UMaterialInstanceDynamic : UMaterialInterface
{
	static UMaterialInstanceDynamic* Create(UMaterialInterface*, UObject*); void SetVectorParameterValue(FName, FLinearColor);
};
struct USceneComponent : UObject
{
	void SetupAttachment(USceneComponent*); void RegisterComponent(); void SetMobility(EComponentMobility::Type);
	void SetRelativeLocationAndRotation(FVector, FRotator); void SetRelativeRotation(FRotator); void SetRelativeScale3D(FVector);
};
struct UCameraComponent : USceneComponent {};
struct UDirectionalLightComponent : USceneComponent {};
class UStaticMeshComponent : public USceneComponent { public: bool SetStaticMesh(UStaticMesh*); void SetMaterial(int32, UMaterialInterface*); };
struct AActor : UObject
{
	struct { bool bCanEverTick; } PrimaryActorTick; virtual void Tick(float);
	bool SetRootComponent(USceneComponent*); USceneComponent* GetRootComponent() const;
};
// Unreal's header tool writes `Super` into each class. Here the bases supply it.
struct APawn : AActor { using Super = APawn; };
struct AHUD : AActor { using Super = AHUD; virtual void DrawHUD(); void DrawText(const FString&, FLinearColor, float, float); };
struct AGameModeBase : AActor { UClass* DefaultPawnClass; UClass* HUDClass; };
